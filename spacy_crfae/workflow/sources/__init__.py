"""Where training Docs come from. Each Doc says which labels and tokens it has annotated."""
