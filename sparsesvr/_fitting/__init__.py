"""Each method's checked options, and how they turn a sample into a fit."""
