// Changes the store's format, unless another process has done so.
MATCH (store:LatentGraph {lg_id: 'store'})
SET store.format = CASE WHEN store.format = $old THEN $new ELSE store.format END
