"""Scored records to bytes, and bytes safely onto disk."""
