"""How well tables are read from PDFs, against truth from their LaTeX."""
