"""One file a method. Methods hold the formulas, and never know which engine counted the votes."""
