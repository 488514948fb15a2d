"""One module for each format. Each has `render(title, sections)`."""
