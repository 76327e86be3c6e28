"""macOS. Nothing here needs the Accessibility, Screen Recording, Input Monitoring or Automation permission."""
