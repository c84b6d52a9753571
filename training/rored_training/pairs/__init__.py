"""What the families that label one given pair share: marked text, the model interface, data and the task."""
