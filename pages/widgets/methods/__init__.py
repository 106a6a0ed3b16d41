"""The methods' controls, the recommendation, and the fits that follow from them."""
