"""Large public models add what a data set lacks: people it left out, joints and outlines."""
