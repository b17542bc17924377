"""`kg serve`: pages, a JSON API and a SPARQL endpoint over one store."""
