"""Work that is spread over processes, or over a Ray cluster."""
