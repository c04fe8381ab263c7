"""Live streams over a WebSocket."""
