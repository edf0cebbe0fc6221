"""Excel workbooks. Only `format` may be imported without openpyxl."""
