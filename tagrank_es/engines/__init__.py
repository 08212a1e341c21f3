"""The engines that find voters and count their votes."""
