"""Moving pictures of pets. They are decoded in the sandbox, and reach this process as raw pixels."""
