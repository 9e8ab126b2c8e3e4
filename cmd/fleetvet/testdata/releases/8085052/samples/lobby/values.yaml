region: none
tier: none
