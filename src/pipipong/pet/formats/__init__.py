"""Files to model. No picture is decoded here: that is the renderer's job."""
