"""R's own files, read and written with no R."""

from tidyval.rfiles.files import read_rdata, read_rds, write_rdata, write_rds

__all__ = ["read_rdata", "read_rds", "write_rdata", "write_rds"]
