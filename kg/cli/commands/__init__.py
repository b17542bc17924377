"""Each module here adds its commands in `register(app)`, and defers its heavy imports."""
