"""What things are: records, the catalogue, the OWL and SHACL files, and records as RDF."""
