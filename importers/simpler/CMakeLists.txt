reckon_layer(simpler . PUBLIC reckon_text)
