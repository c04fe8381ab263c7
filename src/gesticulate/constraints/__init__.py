"""What the body must do, as one type that one function applies, and what makes each kind."""
