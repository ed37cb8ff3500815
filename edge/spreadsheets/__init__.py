"""CSV files, as spreadsheets save them and as they open them."""
