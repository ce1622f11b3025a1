"""Three texts to one. Nothing here touches a file, a clock or a process."""
