"""Score many files on a Dask cluster, one output for each."""
