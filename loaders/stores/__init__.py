"""Where graphs are kept: the embedded store, SPARQL servers, and the push between them."""
