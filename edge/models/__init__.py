"""Model folders on disk, and Darknet networks converted into them."""
