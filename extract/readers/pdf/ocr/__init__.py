"""Pictures of pages as the glyphs and rules that the PDF reader takes."""
