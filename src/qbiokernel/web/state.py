"""What belongs to the app that is answering the present request."""

from flask import Flask, current_app

from qbiokernel.web.settings import Settings
from qbiokernel.web.store import Store


def attach(app: Flask, settings: Settings) -> None:
    """Give an app its settings and an empty store."""
    app.extensions["settings"] = settings
    app.extensions["store"] = Store(settings.kept_results, settings.kept_bytes, settings.idle_s)


def settings() -> Settings:
    """Return the app's settings."""
    found: Settings = current_app.extensions["settings"]
    return found


def store() -> Store:
    """Return the app's store."""
    found: Store = current_app.extensions["store"]
    return found
