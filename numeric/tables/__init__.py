"""The one reader of tables: delimited text, workbooks and LIBSVM's sparse format."""
