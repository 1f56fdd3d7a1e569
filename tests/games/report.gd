# Prints what Godot makes of map.tscn and set.tres, as one line of JSON.
extends SceneTree


func describe(tiles: TileSet) -> Dictionary:
	var names := []
	for terrain in tiles.get_terrains_count(0):
		names.append(tiles.get_terrain_name(0, terrain))
	var count := 0
	var textured := true
	for index in tiles.get_source_count():
		var source: TileSetAtlasSource = tiles.get_source(tiles.get_source_id(index))
		count += source.get_tiles_count()
		textured = textured and source.texture != null and not source.has_tiles_outside_texture()
	return {"terrains": names, "tiles": count, "textured": textured}


func _init() -> void:
	var layer: TileMapLayer = load("res://map.tscn").instantiate()
	var cells := []
	var physical := layer.tile_set.get_physics_layers_count() > 0
	for cell in layer.get_used_cells():
		var data := layer.get_cell_tile_data(cell)
		var source: TileSetAtlasSource = layer.tile_set.get_source(layer.get_cell_source_id(cell))
		var region := source.get_tile_texture_region(layer.get_cell_atlas_coords(cell))
		# Each label is placed by the cell that Godot says lies that way, so no name is assumed.
		var labels := []
		for bit in 16:
			if data.is_valid_terrain_peering_bit(bit):
				var step := layer.get_neighbor_cell(cell, bit) - cell
				labels.append([step.x, step.y, data.get_terrain_peering_bit(bit) + 1])
		cells.append({
			"at": [cell.y, cell.x],
			"region": [region.position.x, region.position.y, region.size.x, region.size.y],
			"flips": 4 * int(data.flip_h) + 2 * int(data.flip_v) + int(data.transpose),
			"probability": data.probability,
			"labels": labels,
			"shapes": data.get_collision_polygons_count(0) if physical else 0,
		})
	var sets := [describe(layer.tile_set), describe(load("res://set.tres"))]
	print("REPORT ", JSON.stringify({"sets": sets, "cells": cells}))
	layer.free()
	quit()
