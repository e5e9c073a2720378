"""A folder of results: storing, reading, correcting and counting them."""
