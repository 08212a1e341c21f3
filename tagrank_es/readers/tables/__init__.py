"""Records in rows: CSV, JSON, Parquet and YFCC100M."""
