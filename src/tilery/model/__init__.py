"""What the mathematics hands to the writers. Nothing here knows a tiling family or a file type."""
