"""What several layers need of Windows. Nothing here can be imported on another system."""
