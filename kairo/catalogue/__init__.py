"""The model catalogue and routing over it. Nothing here touches a network or a database."""
