"""The services that list papers: arXiv, the ACL Anthology and OpenReview."""
