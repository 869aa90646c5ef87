"""The web app and its API. `app.create_app` makes it, and `server.serve` runs it."""
