// Thumbnail is an ordinary Go server, which draws a small PNG for each request.
//
//	thumbnail -port PORT
package main

import (
	"flag"
	"image"
	"image/color"
	"image/png"
	"log"
	"net/http"
)

func draw(w http.ResponseWriter, _ *http.Request) {
	const side = 64
	picture := image.NewRGBA(image.Rect(0, 0, side, side))
	for y := range side {
		for x := range side {
			picture.Set(x, y, color.RGBA{uint8(4 * x), uint8(4 * y), uint8(x ^ y), 255})
		}
	}
	png.Encode(w, picture) // which fails only if the client has gone
}

func main() {
	port := flag.String("port", "8080", "listen at this port on loopback")
	flag.Parse()
	log.Fatal(http.ListenAndServe("127.0.0.1:"+*port, http.HandlerFunc(draw)))
}
