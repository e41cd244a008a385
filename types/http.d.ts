// fetch and the HTTP server.
