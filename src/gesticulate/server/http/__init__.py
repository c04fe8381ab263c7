"""Files over HTTP, and the studio's pages."""
