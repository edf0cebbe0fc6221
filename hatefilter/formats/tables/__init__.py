"""What CSV and workbooks share: headers, text columns, and records as flat rows."""
