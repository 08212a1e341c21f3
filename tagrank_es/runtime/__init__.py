"""What any job needs of the machine: files and threads."""
