"""Values and decisions. Nothing here touches a file, a clock or a process."""
