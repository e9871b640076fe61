"""Prompt files written from those of Langfuse, Dotprompt and Prompty."""
