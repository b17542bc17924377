"""Records and the catalogue as RDF, and the OWL and SHACL files that describe it."""
