tier: gold+
