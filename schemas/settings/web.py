from pydantic import BaseModel


class WebSettings(BaseModel):
    """The dashboard, the API and Flower."""
