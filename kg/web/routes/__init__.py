"""One module for each subject, with its pages and its part of the JSON API."""
