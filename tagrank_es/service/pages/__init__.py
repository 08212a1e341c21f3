"""The files of the inspector and of the API's documentation page. They are served as they are."""
