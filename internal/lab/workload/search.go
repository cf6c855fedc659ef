package workload

import (
	"encoding/xml"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	topic        = "harbour"
	itemsPerFeed = 4
	readTime     = time.Millisecond
)

// search counts a topic in Size feeds, with a pool that is fed by a channel.
func search(p Params) (Trial, error) {
	feeds := make([][]byte, p.Size)
	want := int64(0)
	for i := range feeds {
		feed := []byte(`<?xml version="1.0"?><rss><channel><title>Town news</title>`)
		for item := range itemsPerFeed {
			place := []string{topic, "market", "station"}[(i+item)%3]
			if place == topic {
				want++
			}
			feed = fmt.Appendf(feed, "<item><title>Report %d</title><description>Work at the %s goes on "+
				"into the spring, and the road stays open meanwhile.</description></item>", item, place)
		}
		feeds[i] = append(feed, "</channel></rss>"...)
	}
	return Trial{Close: stopGC(p.Size << 10), Run: func() (int, error) {
		var found atomic.Int64
		if p.Workers == 0 {
			for _, feed := range feeds {
				found.Add(mentions(feed))
			}
			return 1, expect(found.Load(), want)
		}
		queue := make(chan []byte, len(feeds))
		for _, feed := range feeds {
			queue <- feed
		}
		close(queue)
		var wg sync.WaitGroup
		for range p.Workers {
			wg.Go(func() {
				for feed := range queue {
					found.Add(mentions(feed))
				}
			})
		}
		wg.Wait()
		return 1, expect(found.Load(), want)
	}}, nil
}

// mentions waits as if for a read, and then parses the feed.
func mentions(data []byte) (n int64) {
	time.Sleep(readTime)
	var feed struct {
		Descriptions []string `xml:"channel>item>description"`
	}
	if xml.Unmarshal(data, &feed) != nil {
		return 0 // the total will be wrong, and say so
	}
	for _, text := range feed.Descriptions {
		if strings.Contains(text, topic) {
			n++
		}
	}
	return n
}
