"""`--scheduler`: a study's runs on a Dask cluster."""
