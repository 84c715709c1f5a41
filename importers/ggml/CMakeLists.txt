reckon_layer(ggml . PUBLIC reckon_text)
