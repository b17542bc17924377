"""The shipped way to interpret tables: rules propose candidates, and boosted trees choose."""
