"""The stock choice tasks, one file each. They use the same interface as a user's file."""
