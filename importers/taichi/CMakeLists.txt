reckon_layer(taichi . PUBLIC reckon_text)
